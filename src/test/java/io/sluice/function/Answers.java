package io.sluice.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import tools.jackson.databind.node.ObjectNode;

/** Judges made-up answers by the real rules of an HTTP function. */
public final class Answers {
    private final Verdicts verdicts;

    public Answers(String function) {
        ObjectNode fields = (ObjectNode) Settings.tree(Json.of(function));
        fields.remove("type");
        verdicts = Verdicts.of(Settings.bind(fields, HttpFields.class));
    }

    public Outcome judge(int status, String body) {
        return judge(status, body, Duration.ZERO);
    }

    Outcome judge(int status, String body, Duration took) {
        Answer answer = new Answer(new BasicHttpResponse(status), body.getBytes(UTF_8));
        return verdicts.judge(answer, new Credentials(List.of()), took);
    }
}
