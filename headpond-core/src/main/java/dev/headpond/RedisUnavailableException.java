package dev.headpond;

import org.jspecify.annotations.Nullable;

/** Redis is unreachable, full or refusing the call. Nothing was changed, so the call is safe to repeat. */
public final class RedisUnavailableException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public RedisUnavailableException(String message) {
        super(message);
    }

    public RedisUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
