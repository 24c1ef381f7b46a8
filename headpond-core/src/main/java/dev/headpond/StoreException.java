package dev.headpond;

import org.jspecify.annotations.Nullable;

/** The database behind a durable structure failed, or rejected a row. Acknowledged writes are kept and retried. */
public final class StoreException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public StoreException(String message) {
        super(message);
    }

    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
