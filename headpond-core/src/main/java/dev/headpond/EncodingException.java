package dev.headpond;

import org.jspecify.annotations.Nullable;

/** A key or value cannot be stored as its declared type, is over a size limit, or cannot be read back. */
public final class EncodingException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public EncodingException(String message) {
        super(message);
    }

    public EncodingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
