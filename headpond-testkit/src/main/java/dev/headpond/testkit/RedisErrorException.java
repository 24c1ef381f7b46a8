package dev.headpond.testkit;

/** Redis answered with an error. The message is its reply. */
public final class RedisErrorException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RedisErrorException(String reply) {
        super(reply);
    }
}
