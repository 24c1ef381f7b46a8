package dev.headpond;

/** The call ran out of time. Nothing was changed, so it is safe to repeat. */
public final class DeadlineExceededException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public DeadlineExceededException(String message) {
        super(message);
    }
}
