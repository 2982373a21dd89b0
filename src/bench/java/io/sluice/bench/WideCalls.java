package io.sluice.bench;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each way to make a call and to read its answer. Every step submits a batch and runs it, 64 calls at once. */
final class WideCalls {
    private static final String FORM = """
            "bodyType":"form","body":{"reference":"{reference}","to[name]":"{name}","cents":"{minor:amount}"},""";
    private static final String TEXT = """
            "bodyType":"text","body":"{reference};{iban};{minor:amount}",""";
    private static final String XML = """
            "bodyType":"xml","body":"<Pay ref='{reference}'><To>{name}</To><Memo>{memo}</Memo></Pay>",
            "successWhen":{"xpath":"//Transfer/Status","in":["BOOKED"]},"failedWhen":{"xpath":"//Fault/Code","in":["51"]},""";
    private static final String RULES = """
            "successWhen":{"path":"/ok","in":[true]},"failedWhen":{"path":"/code","in":["14","51"]},""";
    private static final String BASIC = """
            "basicAuth":{"user":"sluice","password":"{secret:%s}"},""".formatted(RequestKinds.SECRET);
    private static final String RSA = """
            "headers":{"Signature":"{request:signature}"},"sign":{"algorithm":"rsa-sha256","secret":"bank"},""";

    private WideCalls() {}

    private static String confirm(String url) {
        return """
                "confirm":{"url":"%s{reference}","every":"10ms","successWhen":{"path":"/ok","in":[true]}},""".formatted(url);
    }

    static void quickKinds(Trial trial) {
        Nginx nginx = trial.site().nginx();
        String url = nginx.url();
        Growth.compare(trial, 2_000, growth -> {
            Batches batches = new Batches(trial, growth, Payment.some(growth.size()));
            batches.http("plain", url, "");
            batches.http("form", url, FORM);
            batches.http("text", url, TEXT);
            batches.http("JSON with rules", url, WideFiles.BODY + RULES);
            batches.http("XML with rules", url + "xml", XML);
            batches.http("basicAuth", url, BASIC);
            batches.http("OAuth2", url, "\"oauth2\":\"bank\",");
            batches.http("TLS", nginx.tlsUrl(), "\"sslBundle\":\"bank\",");
            batches.http("through a proxy", nginx.urlBehindProxy(), "");
            batches.time("with 50 windows", withWindows(SluicePool.settings(Headline.CLIENTS, url, "")));
            batches.http("202, then confirm", url + "accepted", confirm(url));
            batches.time("plug-in", function("\"type\":\"echo\""));
        });
    }

    static void slowKinds(Trial trial) {
        String url = trial.site().nginx().url();
        Growth.compare(trial, 200, growth -> {
            Batches batches = new Batches(trial, growth, Payment.some(growth.size()));
            batches.http("signed with RSA", url, RSA);
            batches.http("answers of 60 KB", url + "large.json", "\"method\":\"GET\",");
            batches.http("those, with rules and a secret", url + "large.json", "\"method\":\"GET\"," + RULES + BASIC);
            batches.time("command", function("\"type\":\"command\",\"name\":\"count\""));
            batches.time("sleep of 1 ms", function("\"type\":\"sleep\",\"duration\":\"1ms\""));
            batches.time(
                    "a rate of 2,000 a second",
                    "{\"rate\":\"2000/s\","
                            + SluicePool.settings(Headline.CLIENTS, url, "").substring(1));
        });
    }

    /** Each batch has one item, and is timed without a callback, and until its signed callback has arrived. */
    static void callbacks(Trial trial) {
        Nginx nginx = trial.site().nginx();
        Growth.compare(trial, 1_000, growth -> {
            String fields = "\"callbackUrl\":\"" + nginx.url() + "\",";
            try (SluicePool pool = trial.sluice().open(Headline.CLIENTS, nginx.url())) {
                growth.time("submit and run", () -> {
                    pool.submitEach(growth.size(), _ -> "", 1);
                    pool.awaitIdle();
                });
                long calls = nginx.calls() + 2L * growth.size();
                growth.time("submit, run and call back", () -> {
                    pool.submitEach(growth.size(), _ -> fields, 1);
                    nginx.awaitCalls(calls);
                });
            }
        });
    }

    /** Windows of five minutes, which leave the limit as it is. */
    private static String withWindows(String settings) {
        return IntStream.range(0, 50)
                .mapToObj(i -> "{\"from\":\"%02d:%d0\",\"to\":\"%1$02d:%2$d5\",\"limit\":%3$d}"
                        .formatted(i / 3, i % 3, Headline.CLIENTS))
                .collect(Collectors.joining(
                        ",", "{\"zone\":\"Europe/Berlin\",\"windows\":[", "]," + settings.substring(1)));
    }

    private static String function(String fields) {
        return "{\"limit\":%d,\"function\":{%s}}".formatted(Headline.CLIENTS, fields);
    }

    private record Batches(Trial trial, Growth growth, List<Payment> payments) {
        void http(String step, String url, String functionFields) {
            time(step, SluicePool.settings(Headline.CLIENTS, url, functionFields));
        }

        void time(String step, String settings) {
            try (SluicePool pool = new SluicePool(trial.sluice(), settings)) {
                growth.time(
                        step,
                        () -> pool.run(
                                "",
                                payments.size(),
                                index -> payments.get(index).json()));
            }
        }
    }
}
