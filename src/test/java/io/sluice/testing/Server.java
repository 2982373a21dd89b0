package io.sluice.testing;

import io.sluice.Sluice;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** The whole of Sluice, in this JVM, on a free port. */
public final class Server implements AutoCloseable {
    private static final Map<StoreKind, Server> SHARED = new EnumMap<>(StoreKind.class);

    private final TestStore store;
    private final ConfigurableApplicationContext context;

    /** One server an engine for all tests that keep to their own keys and pools. Any of them may move its clock. */
    public static synchronized Server shared(StoreKind kind) {
        return SHARED.computeIfAbsent(kind, _ -> Scratch.closeAtExit(new Server(new TestStore(kind))));
    }

    /** Settings are written as on the command line: {@code --sluice.retention=1h}. */
    public Server(TestStore store, String... settings) {
        this(store, List.of(), settings);
    }

    public Server(TestStore store, List<Class<?>> moreBeans, String... settings) {
        this.store = store;
        boolean hasPort = Stream.of(settings).anyMatch(setting -> setting.startsWith("--server.port="));
        String[] arguments = Stream.of(
                        hasPort ? List.<String>of() : List.of("--server.port=0"), store.arguments(), List.of(settings))
                .flatMap(List::stream)
                .toArray(String[]::new);
        context = new SpringApplicationBuilder(Sluice.class)
                .sources(moreBeans.toArray(Class<?>[]::new))
                .properties("logging.level.root=warn")
                .registerShutdownHook(false)
                .initializers(
                        (GenericApplicationContext beans) -> beans.registerBean(InstantSource.class, store::clock))
                .run(arguments);
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public WebServer webServer() {
        return ((WebServerApplicationContext) context).getWebServer();
    }

    public Api api() {
        return new Api(port());
    }

    public TestStore store() {
        return store;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** A clean stop. */
    @Override
    public void close() {
        context.close();
    }
}
