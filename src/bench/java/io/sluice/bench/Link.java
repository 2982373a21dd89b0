package io.sluice.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * A connection that carries one HTTP message at a time. One thread reads all links and runs their listeners, which
 * must not block: the load generator shares the cores with what it measures.
 */
final class Link implements AutoCloseable {
    private static final Selector SELECTOR = Unchecked.get(Selector::open);
    private static final ByteBuffer BUFFER = ByteBuffer.allocate(64 * 1024);

    static {
        Thread.ofPlatform().name("links").daemon().start(() -> {
            while (SELECTOR.isOpen()) {
                Unchecked.run(() -> SELECTOR.select(key -> ((Link) key.attachment()).read()));
            }
        });
    }

    private final SocketChannel channel;
    private final Listener listener;
    private String received = "";

    interface Listener {
        void onMessage(Link link, Message message);

        default void onLoss(Link link, Exception cause) {}
    }

    Link(SocketChannel channel, Listener listener) {
        this.channel = channel;
        this.listener = listener;
        Unchecked.run(() -> channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .configureBlocking(false)
                .register(SELECTOR, SelectionKey.OP_READ, this));
        SELECTOR.wakeup();
    }

    /** For short messages, which fit the socket's buffer. */
    void write(String message) {
        ByteBuffer bytes = ByteBuffer.wrap(message.getBytes(ISO_8859_1));
        try {
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
        } catch (IOException e) {
            lose(e);
        }
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    private void read() {
        try {
            if (channel.read(BUFFER.clear()) < 0) {
                throw new ClosedChannelException();
            }
            received = received.concat(new String(BUFFER.array(), 0, BUFFER.position(), ISO_8859_1));
            Message.parse(received).ifPresent(message -> {
                received = "";
                listener.onMessage(this, message);
            });
        } catch (IOException | RuntimeException e) {
            lose(e);
        }
    }

    private void lose(Exception cause) {
        close();
        listener.onLoss(this, cause);
    }

    @Override
    public void close() {
        Unchecked.run(channel::close);
    }
}
