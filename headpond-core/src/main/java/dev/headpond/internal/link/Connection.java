package dev.headpond.internal.link;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.StatefulRedisConnectionImpl;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One socket to one server. It never reconnects, so nothing is ever sent twice. I/O thread only. */
final class Connection {
    private final StatefulRedisConnection<byte[], byte[]> lettuce;
    private boolean closed;

    Connection(StatefulRedisConnection<byte[], byte[]> lettuce) {
        this.lettuce = lettuce;
    }

    /** Writes the commands with one flush. */
    void send(List<Command> commands) {
        try {
            lettuce.dispatch(commands);
        } catch (RuntimeException e) {
            commands.forEach(command -> command.completeExceptionally(e));
        }
    }

    CompletableFuture<List<@Nullable Object>> call(String... words) {
        Command command = Command.of(words);
        send(List.of(command));
        return command.reply;
    }

    /** Over RESP2 a server accepts {@code CLIENT TRACKING} and then sends nothing. */
    boolean carriesPushes() {
        return lettuce instanceof StatefulRedisConnectionImpl<?, ?> connection
                && connection.getConnectionState().getNegotiatedProtocolVersion() == ProtocolVersion.RESP3;
    }

    void onInvalidation(Consumer<RedisKey> changed, Runnable flushed) {
        lettuce.addListener(push -> {
            if (!push.getType().equals("invalidate")) {
                return;
            }
            if (push.getContent(ByteArrayCodec.INSTANCE::decodeKey).get(1) instanceof List<?> keys) {
                keys.forEach(key -> changed.accept(new RedisKey((byte[]) key)));
            } else {
                flushed.run();
            }
        });
    }

    void onLost(Runnable lost) {
        lettuce.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                lost.run();
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on how a socket ends.
    void close() {
        if (!closed) {
            closed = true;
            lettuce.closeAsync();
        }
    }
}
