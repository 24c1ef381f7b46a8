package dev.headpond.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** A Lua script that carries many operations in one call. {@code prelude.lua} has the calling convention. */
public final class Script {
    private static final String PRELUDE = read(Script.class, "prelude.lua");

    final byte[] source;
    final byte[] sha;

    /** Whether an unanswered call is reported only once it can no longer run, so that it never overtakes a later one. */
    final boolean neverLate;

    private Script(boolean neverLate, Class<?> owner, String... files) {
        StringBuilder text = new StringBuilder(PRELUDE).append(neverLate ? "if late() then return TOO_LATE end\n" : "");
        for (String file : files) {
            text.append(read(owner, file));
        }
        this.source = text.toString().getBytes(UTF_8);
        this.sha = Base16.digest(source).getBytes(UTF_8);
        this.neverLate = neverLate;
    }

    /** Joins resource files that lie beside {@code owner} into a script that does no harm if it runs late. */
    public static Script of(Class<?> owner, String... files) {
        return new Script(false, owner, files);
    }

    /** Like {@link #of}, for a script that must not run after its caller has given up. */
    public static Script neverLate(Class<?> owner, String... files) {
        return new Script(true, owner, files);
    }

    private static String read(Class<?> owner, String file) {
        try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
