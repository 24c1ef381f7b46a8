package dev.headpond;

/** One of the node's queues is at its limit. Nothing was changed, so the call is safe to repeat. */
public final class OverloadedException extends HeadpondException {
    private static final long serialVersionUID = 1L;

    public OverloadedException(String message) {
        super(message);
    }
}
