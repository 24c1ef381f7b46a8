package dev.headpond.cli.demo;

import dev.headpond.BackingStore;
import dev.headpond.store.Row;
import dev.headpond.store.Table;
import dev.headpond.store.TableSpec;
import java.util.List;

/**
 * The shop's own data access, which the cache stands in front of. It borrows a store's table so that it works on any
 * database: the highest revision of a price wins, and a product without a row is at its list price.
 */
final class Catalog {
    private static final int LIST_PRICE_CENTS = 999;

    record Product(long id, long revision, int priceCents) {}

    private final Table prices;

    Catalog(BackingStore store, Names names) {
        prices = store.open(new TableSpec(names.prices(), TableSpec.KeyType.INTEGER));
    }

    Product find(long id) {
        List<Row> rows = prices.read(List.of(Long.toString(id)));
        return rows.isEmpty()
                ? new Product(id, 0, LIST_PRICE_CENTS)
                : Message.JSON.readValue(rows.get(0).json(), Product.class);
    }

    void save(Product product) {
        var row = new Row(Long.toString(product.id()), product.revision(), Message.JSON.writeValueAsBytes(product));
        for (Exception rejection : prices.write(List.of(row)).values()) {
            throw new DemoException("The database rejected a price", rejection);
        }
    }
}
