package dev.headpond.cli.demo;

import dev.headpond.Headpond;
import dev.headpond.HeadpondException;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import io.lettuce.core.api.sync.RedisKeyCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import io.lettuce.core.codec.ByteArrayCodec;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** The user's Redis. Closing this deletes the keys of the demo's namespace. */
final class BorrowedRedis implements AutoCloseable {
    private static final int BATCH = 1_000;

    private final String uri;
    private final String namespace;

    private BorrowedRedis(String uri, String namespace) {
        this.uri = uri;
        this.namespace = namespace;
    }

    /** A node would start without Redis and wait for it, which is not what someone who mistyped a port wants. */
    static BorrowedRedis check(String uri, String namespace) {
        try (Headpond pond = Headpond.builder(uri).namespace(namespace).build()) {
            if (!pond.isRedisAvailable()) {
                throw new DemoException("Cannot reach Redis at " + uri);
            }
        } catch (HeadpondException | IllegalArgumentException e) {
            throw new DemoException("Cannot use --redis: " + e.getMessage());
        }
        return new BorrowedRedis(uri, namespace);
    }

    @Override
    public void close() {
        List<RedisURI> seeds = uri.startsWith("redis-sentinel")
                ? List.of(RedisURI.create(uri))
                : RedisClusterURIUtil.toRedisURIs(URI.create(uri));
        if (seeds.size() == 1) {
            try (RedisClient client = RedisClient.create(seeds.get(0));
                    var connection = client.connect(ByteArrayCodec.INSTANCE)) {
                if (!connection.sync().info("cluster").contains("cluster_enabled:1")) {
                    deleteKeys(connection.sync());
                    return;
                }
            }
        }
        try (RedisClusterClient client = RedisClusterClient.create(seeds);
                var connection = client.connect(ByteArrayCodec.INSTANCE)) {
            deleteKeys(connection.sync());
        }
    }

    private void deleteKeys(RedisKeyCommands<byte[], byte[]> redis) {
        var keys = ScanIterator.scan(
                redis, ScanArgs.Builder.matches(namespace + ":*").limit(BATCH));
        List<byte[]> batch = new ArrayList<>();
        while (keys.hasNext()) {
            batch.add(keys.next());
            if (batch.size() == BATCH || !keys.hasNext()) {
                redis.unlink(batch.toArray(byte[][]::new));
                batch.clear();
            }
        }
    }
}
