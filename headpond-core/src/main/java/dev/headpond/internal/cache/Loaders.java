package dev.headpond.internal.cache;

import dev.headpond.BulkLoader;
import dev.headpond.HeadpondException;
import dev.headpond.LoadFailedException;
import dev.headpond.Loader;
import dev.headpond.internal.codec.KeyCodec;
import dev.headpond.internal.codec.ValueCodec;
import dev.headpond.internal.read.Key;
import dev.headpond.internal.read.Loaded;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The user's loaders, in the form that the read path calls. Either kind stands in for the other. */
final class Loaders<K, V> {
    private final String name;
    private final KeyCodec<K> keyCodec;
    private final ValueCodec<V> values;
    private final Loaded.@Nullable From<K> single;
    private final Loaded.@Nullable From<K> bulk;

    Loaders(CacheSettings<K, V> settings, KeyCodec<K> keyCodec, ValueCodec<V> values) {
        this.keyCodec = keyCodec;
        this.name = settings.name();
        this.values = values;
        this.single = settings.loader() == null ? null : of(settings.loader());
        this.bulk = settings.bulkLoader() == null ? null : inBulk(settings.bulkLoader());
    }

    Loaded.From<K> forOne() {
        return required(single != null ? single : bulk);
    }

    Loaded.From<K> forMany() {
        return required(bulk != null ? bulk : single);
    }

    Loaded.From<K> of(Loader<? super K, ? extends V> loader) {
        Objects.requireNonNull(loader, "loader");
        return new Loaded.From<>() {
            @Override
            public List<Loaded> load(List<Key<K>> keys) {
                return List.of(loaded(call(() -> loader.load(keys.get(0).user()))));
            }

            @Override
            public boolean isBulk() {
                return false;
            }
        };
    }

    private Loaded.From<K> inBulk(BulkLoader<K, ? extends V> loader) {
        return keys -> {
            Set<K> wanted = new LinkedHashSet<>();
            keys.forEach(key -> wanted.add(key.user()));
            Map<K, ? extends V> rows = call(() -> Objects.requireNonNull(
                    loader.loadAll(Collections.unmodifiableSet(wanted)), "the bulk loader returned null, not a map"));
            if (keyCodec.isPlain()) {
                return keys.stream().map(key -> loaded(rows.get(key.user()))).toList();
            }
            // An array, say, equals no copy of itself.
            Map<String, V> byText = new HashMap<>();
            rows.forEach((key, value) -> byText.put(keyCodec.encode(key), value));
            return keys.stream().map(key -> loaded(byText.get(key.text()))).toList();
        };
    }

    private Loaded loaded(@Nullable V value) {
        return new Loaded(value == null ? null : values.encode(value), 0);
    }

    private <T extends @Nullable Object> T call(Callable<T> loader) {
        try {
            return loader.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw e instanceof LoadFailedException nested
                    ? nested
                    : new LoadFailedException("The loader of " + name + " failed, and nothing was cached: " + e, e);
        }
    }

    private Loaded.From<K> required(Loaded.@Nullable From<K> loader) {
        if (loader == null) {
            throw new HeadpondException(
                    "Cache " + name + " has no loader. Give its builder one, or call get(key, loader).");
        }
        return loader;
    }
}
