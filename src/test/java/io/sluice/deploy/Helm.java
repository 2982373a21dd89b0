package io.sluice.deploy;

import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs Helm on the chart. The only cluster that it knows is a stand-in on loopback, which can serve a Secret. */
final class Helm implements AutoCloseable {
    private static final String CHART =
            Path.of("helm", "sluice").toAbsolutePath().toString();

    private final Path program = Programs.require("helm");
    private final Path home = Scratch.folder();
    private final Map<String, String> resources = new ConcurrentHashMap<>();
    private final Backend cluster = new Backend(request -> {
        String resource = resources.get(request.target().replaceAll("\\?.*", ""));
        return resource == null ? Response.status(404) : Response.json(200, resource);
    });

    Helm() throws IOException {
        resources.put("/version", "{\"major\": \"1\", \"minor\": \"33\", \"gitVersion\": \"v1.33.0\"}");
        resources.put("/api", "{\"kind\": \"APIVersions\", \"versions\": [\"v1\"]}");
        resources.put("/api/v1", kinds("Secret", "ConfigMap", "Service", "PersistentVolumeClaim"));
        resources.put("/apis", """
                {"groups": [{"name": "apps", "versions": [{"groupVersion": "apps/v1", "version": "v1"}]}]}""");
        resources.put("/apis/apps/v1", kinds("Deployment"));
        Files.writeString(home.resolve("kubeconfig"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test, namespace: apps}}]
                clusters: [{name: test, cluster: {server: "%s"}}]
                """.formatted(cluster.url()));
    }

    void holdSecret(JsonNode secret) {
        resources.put(
                "/api/v1/namespaces/apps/secrets/" + secret.at("/metadata/name").asString(), secret.toString());
    }

    void lint(String values) throws IOException {
        run(values, "lint", "--strict", CHART);
    }

    String notes(String values) throws IOException {
        return run(values, "install", "demo", CHART, "--dry-run=client").replaceFirst("(?s).*NOTES:", "");
    }

    /** The release "demo", by kind. */
    Map<String, JsonNode> render(String values, String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("template", "demo", CHART));
        arguments.addAll(List.of(options));
        Map<String, JsonNode> objects = new ConcurrentHashMap<>();
        for (Object document : new Yaml().loadAll(run(values, arguments.toArray(String[]::new)))) {
            JsonNode object = JsonMapper.shared().valueToTree(document);
            objects.putIfAbsent(object.path("kind").asString(), object);
        }
        return objects;
    }

    private static String kinds(String... kinds) {
        return Stream.of(kinds)
                .map(kind -> "{\"kind\": \"%s\", \"name\": \"%ss\", \"namespaced\": true}"
                        .formatted(kind, kind.toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining(",", "{\"resources\": [", "]}"));
    }

    private String run(String values, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(List.of(arguments));
        command.add("--values=" + Files.writeString(home.resolve("values.yaml"), values));
        ProcessBuilder helm = new ProcessBuilder(command);
        helm.environment().clear();
        helm.environment().put("HOME", home.toString());
        helm.environment().put("KUBECONFIG", home.resolve("kubeconfig").toString());
        return Programs.run(helm);
    }

    @Override
    public void close() {
        cluster.close();
    }
}
