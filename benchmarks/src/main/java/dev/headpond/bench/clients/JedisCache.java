package dev.headpond.bench.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.RedisClient;

/** Jedis with a pooled connection for each of up to 64 callers, and a pipeline for waves. */
public final class JedisCache extends CacheAside implements ProductCache.Pipelined {
    private static final int CONNECTIONS = 64;

    private final RedisClient redis;

    public JedisCache(Servers servers, Catalog catalog) {
        super(catalog);
        var pool = new ConnectionPoolConfig();
        pool.setMaxTotal(CONNECTIONS);
        pool.setMaxIdle(CONNECTIONS);
        redis = RedisClient.builder()
                .hostAndPort(Servers.HOST, servers.redisPort())
                .poolConfig(pool)
                .build();
    }

    @Override
    @Nullable
    Product read(String key) {
        return PeerJson.decode(redis.get(redisKey(key)));
    }

    @Override
    void write(String key, Product product) {
        redis.set(redisKey(key), PeerJson.encode(product));
    }

    @Override
    public List<? extends @Nullable Product> getWave(List<String> keys) {
        try (var pipeline = redis.pipelined()) {
            var reads = keys.stream().map(key -> pipeline.get(redisKey(key))).toList();
            pipeline.sync();
            return reads.stream().map(read -> PeerJson.decode(read.get())).toList();
        }
    }

    private static byte[] redisKey(String key) {
        return ("jedis:" + key).getBytes(UTF_8);
    }

    @Override
    public void close() {
        redis.close();
    }
}
