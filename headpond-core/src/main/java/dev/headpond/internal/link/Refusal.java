package dev.headpond.internal.link;

import java.util.regex.Pattern;

/** What a failed command says about whether it ran. */
enum Refusal {
    MOVED,
    ASK,
    /** Not run: its slot is migrating. */
    TRYAGAIN,
    /** Not run: the server has forgotten the script. */
    NOSCRIPT,
    /** Not run: it arrived after its time. */
    TOOLATE,
    /** Not run, and no use retrying now. A script meets these at its first write, when it has changed nothing. */
    REFUSED,
    /** Another error. A script may have stopped halfway. */
    FAILED,
    /** No reply will come. */
    LOST;

    // Redis 6 wraps an error from inside a script in text of its own.
    private static final Pattern NOT_RUN = Pattern.compile(
            "(^|: +-)(OOM|READONLY|NOREPLICAS|MISCONF|LOADING|BUSY|MASTERDOWN|CLUSTERDOWN|NOAUTH|NOPERM) ");

    static Refusal of(Throwable failure) {
        if (!(failure instanceof Command.ErrorReply error)) {
            return LOST;
        }
        for (Refusal retriable : new Refusal[] {MOVED, ASK, TRYAGAIN, NOSCRIPT, TOOLATE}) {
            if (error.text.startsWith(retriable + " ")) {
                return retriable;
            }
        }
        return NOT_RUN.matcher(error.text).find() ? REFUSED : FAILED;
    }

    boolean isRedirect() {
        return this == MOVED || this == ASK;
    }
}
