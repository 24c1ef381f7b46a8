package dev.headpond;

import org.jspecify.annotations.Nullable;

/** The change may or may not have been applied. Read the key before repeating a change that must not happen twice. */
public final class OutcomeUnknownException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
