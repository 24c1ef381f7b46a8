package dev.headpond.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Just enough RESP2 to inspect a server without sharing threads, retries or state with the client under test. */
final class Resp {
    private final Socket socket;
    private final InputStream in;

    Resp(Socket socket) throws IOException {
        this.socket = socket;
        in = new BufferedInputStream(socket.getInputStream());
    }

    @Nullable
    Object call(String... command) throws IOException {
        StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
        for (String word : command) {
            request.append("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n");
        }
        socket.getOutputStream().write(request.toString().getBytes(UTF_8));
        return readReply();
    }

    private @Nullable Object readReply() throws IOException {
        String line = readLine();
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+' -> rest;
            case '-' -> throw new RedisErrorException(rest);
            case ':' -> Long.valueOf(rest);
            case '$' -> rest.equals("-1") ? null : readString(Integer.parseInt(rest));
            case '*' -> rest.equals("-1") ? null : readArray(Integer.parseInt(rest));
            default -> throw new IOException("Not a RESP2 reply: " + line);
        };
    }

    private String readString(int length) throws IOException {
        String text = new String(in.readNBytes(length), UTF_8);
        readLine();
        return text;
    }

    private List<@Nullable Object> readArray(int length) throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        while (items.size() < length) {
            items.add(readReply());
        }
        return items;
    }

    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\r'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("Redis closed the connection");
            }
            line.write(next);
        }
        in.skipNBytes(1);
        return line.toString(UTF_8);
    }
}
