package dev.headpond.internal.map;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headpond.EncodingException;
import dev.headpond.internal.Node;
import dev.headpond.internal.link.RedisKey;
import dev.headpond.internal.link.Script;
import dev.headpond.store.TableSpec;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Where a map's keys live in Redis. They hash into a fixed number of buckets, spread evenly over the slots, so that one
 * script can change an entry together with its bucket's marker and dirty set. {@code bucket.lua} has their layout.
 */
final class Buckets {
    /** Part of the stored format. More would use larger clusters, and make each batch more script calls. */
    static final int COUNT = 32;

    /** What a script answers for a bucket in a recovery hold. */
    static final long HELD = -1;

    /** What a script answers for a bucket that a newer Headpond has written. */
    static final long NEWER_FORMAT = -2;

    static final Script PUT = Script.neverLate(Buckets.class, "bucket.lua", "put.lua");
    static final Script UPDATE = Script.neverLate(Buckets.class, "bucket.lua", "update.lua");
    static final Script LEASE = Script.of(Buckets.class, "bucket.lua", "lease.lua");
    static final Script ACKNOWLEDGE = Script.of(Buckets.class, "bucket.lua", "acknowledge.lua");
    static final Script TOUCH = Script.of(Buckets.class, "bucket.lua", "touch.lua");
    static final Script DIRTY = Script.of(Buckets.class, "dirty.lua");

    private static final int SLOTS_EACH = RedisKey.SLOTS / COUNT;
    private static final List<String> TAGS = IntStream.range(0, COUNT)
            .map(index -> index * SLOTS_EACH + SLOTS_EACH / 2)
            .mapToObj(middle -> RedisKey.tagFor(middle - 16, middle + 16))
            .toList();

    record Bucket(int index, RedisKey entryPrefix, RedisKey turnPrefix, RedisKey marker, RedisKey dirty) {}

    final List<Bucket> all;

    private final String name;

    Buckets(Node node, String name) {
        this.name = name;
        this.all = IntStream.range(0, COUNT)
                .mapToObj(index -> new Bucket(
                        index,
                        node.key(name, TAGS.get(index) + ":"),
                        node.key(name, TAGS.get(index) + "turn:"),
                        node.key(name, TAGS.get(index) + "marker"),
                        node.key(name, TAGS.get(index) + "dirty")))
                .toList();
    }

    /** Refuses what some database would, since by the time it did the write would have been acknowledged. */
    RedisKey locate(byte[] text) {
        if (text.length > TableSpec.MAX_KEY_BYTES) {
            throw new EncodingException(
                    "A key takes " + text.length + " bytes, and a map's limit is " + TableSpec.MAX_KEY_BYTES + ".");
        }
        for (byte b : text) {
            if (b == 0) {
                throw new EncodingException("A map's key cannot hold U+0000.");
            }
        }
        CRC32C crc = new CRC32C();
        crc.update(text);
        return all.get((int) (crc.getValue() % COUNT)).entryPrefix.plus(text);
    }

    Bucket of(RedisKey entry) {
        return all.get(entry.slot() / SLOTS_EACH);
    }

    /** Returns the keys that most scripts take. */
    List<RedisKey> keysOf(RedisKey entry) {
        Bucket bucket = of(entry);
        return List.of(entry, bucket.marker, bucket.dirty);
    }

    String textOf(RedisKey entry) {
        int start = of(entry).entryPrefix.bytes().length;
        return new String(entry.bytes(), start, entry.bytes().length - start, UTF_8);
    }

    EncodingException newerFormat() {
        return new EncodingException(
                "Map " + name + " was written by a newer Headpond, and was left as it is. Upgrade this node.");
    }
}
