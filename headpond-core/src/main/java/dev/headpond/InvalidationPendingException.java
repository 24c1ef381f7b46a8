package dev.headpond;

import org.jspecify.annotations.Nullable;

/** The change was made, but Redis has not confirmed its invalidation. The node keeps retrying it. */
public final class InvalidationPendingException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public InvalidationPendingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
