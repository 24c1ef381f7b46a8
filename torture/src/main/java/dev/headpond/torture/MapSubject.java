package dev.headpond.torture;

import static dev.headpond.torture.Subject.note;

import dev.headpond.DurableMap;
import dev.headpond.torture.Call.Op;
import dev.headpond.torture.Call.Structure;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A map whose even keys are counters, and whose odd keys are put and removed. */
record MapSubject(Structure structure, DurableMap<Long, Long> map) implements Subject {
    @Override
    public Op chooseWrite(int key, RandomGenerator random) {
        if (key % 2 == 0) {
            return Op.INCREMENT;
        }
        return random.nextInt(4) == 0 ? Op.REMOVE : Op.PUT;
    }

    @Override
    public void call(Op op, long key, Journal.Entry entry) {
        switch (op) {
            case PUT -> map.put(key, uniqueValue(entry));
            case REMOVE -> map.remove(key);
            case INCREMENT -> note(entry, map.update(key, MapSubject::increment));
            default -> note(entry, map.get(key));
        }
    }

    @Override
    public CompletableFuture<?> callAsync(Op op, long key, Journal.Entry entry) {
        return switch (op) {
            case PUT -> map.async().put(key, uniqueValue(entry));
            case REMOVE -> map.async().remove(key);
            case INCREMENT -> map.async().update(key, MapSubject::increment).thenAccept(count -> note(entry, count));
            default -> map.async().get(key).thenAccept(value -> note(entry, value));
        };
    }

    @Override
    public CompletableFuture<?> probe(long key) {
        return map.async().put(key, key).thenCompose(done -> map.async().get(key));
    }

    @Override
    public void flush() {
        map.flush();
    }

    private static long uniqueValue(Journal.Entry entry) {
        entry.value(entry.id());
        return entry.id();
    }

    private static Long increment(@Nullable Long count) {
        return count == null ? 1 : count + 1;
    }
}
