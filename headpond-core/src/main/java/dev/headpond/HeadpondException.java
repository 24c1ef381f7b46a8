package dev.headpond;

import org.jspecify.annotations.Nullable;

/**
 * A call failed. It changed nothing, unless this is an {@link OutcomeUnknownException} or an {@link
 * InvalidationPendingException}.
 */
public class HeadpondException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public HeadpondException(String message) {
        super(message);
    }

    public HeadpondException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
