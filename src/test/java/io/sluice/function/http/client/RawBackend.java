package io.sluice.function.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/** A backend that follows a script on each connection, for manners that no HTTP server would let a test have. */
public final class RawBackend implements AutoCloseable {
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

    /** The connection is closed when the script returns. */
    public interface Script {
        void run(Peer peer) throws Exception;
    }

    final AtomicInteger connections = new AtomicInteger();
    final AtomicInteger open = new AtomicInteger();
    final AtomicInteger requests = new AtomicInteger();
    private final ServerSocket server;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    public RawBackend(Script script) throws IOException {
        this(ServerSocketFactory.getDefault(), script);
    }

    public RawBackend(ServerSocketFactory factory, Script script) throws IOException {
        server = factory.createServerSocket(0, 4_096, InetAddress.getLoopbackAddress());
        threads.execute(() -> {
            try {
                while (true) {
                    Socket socket = server.accept();
                    connections.incrementAndGet();
                    threads.execute(() -> serve(socket, script));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private void serve(Socket socket, Script script) {
        open.incrementAndGet();
        try (socket) {
            socket.setTcpNoDelay(true);
            script.run(new Peer(socket));
        } catch (Exception gone) {
            // Any failure ends the connection, which is how most scripts end.
        } finally {
            open.decrementAndGet();
        }
    }

    public String url() {
        return (server instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }

    public final class Peer {
        final Socket socket;
        private BufferedReader input;

        Peer(Socket socket) {
            this.socket = socket;
        }

        /** Reads a whole request and returns its head. */
        String read() throws IOException {
            if (input == null) {
                input = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            }
            StringBuilder head = new StringBuilder();
            long length = 0;
            for (String line = input.readLine(); !"".equals(line); line = input.readLine()) {
                if (line == null) {
                    throw new EOFException();
                }
                if (line.startsWith("Content-Length: ")) {
                    length = Long.parseLong(line.substring("Content-Length: ".length()));
                }
                head.append(line).append('\n');
            }
            if (input.skip(length) < length) {
                throw new EOFException();
            }
            requests.incrementAndGet();
            return head.toString();
        }

        void write(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        }

        public void answerAll(String answer) throws IOException {
            while (true) {
                read();
                write(answer);
            }
        }
    }
}
