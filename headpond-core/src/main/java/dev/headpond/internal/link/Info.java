package dev.headpond.internal.link;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reply to {@code INFO} or {@code CLUSTER INFO}. */
record Info(String text) {

    static Info of(List<@Nullable Object> reply) {
        return new Info("\n" + Command.text(reply.get(0)));
    }

    /** Returns the field's value, or an empty string if the server does not show it. */
    String get(String field) {
        int at = text.indexOf("\n" + field + ":");
        if (at < 0) {
            return "";
        }
        int start = at + field.length() + 2;
        int end = text.indexOf('\n', start);
        return text.substring(start, end < 0 ? text.length() : end).strip();
    }
}
