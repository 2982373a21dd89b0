package io.sluice.function.http;

import static io.sluice.function.http.Rig.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Reply;
import io.sluice.function.Slot;
import io.sluice.function.run.TimedCall;
import io.sluice.json.Json;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompressedAnswersTest {
    private static final String PAID = "{\"status\":\"PAID\"}";
    private static final String SUCCESS = "'successWhen':{'path':'/status','in':['PAID']}";
    private static final String FAILURE = "'failedWhen':{'path':'/status','in':['REJECTED']}";

    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @ParameterizedTest
    @CsvSource({"gzip,gzip", "X-Gzip,gzip", "deflate,zlib", "deflate,bare", "UTF-8,none"})
    void anAnswerIsDecodedBeforeItIsJudgedAndStored(String header, String format) throws IOException {
        answer(header, compress(format, PAID));

        assertThat(call(SUCCESS)).isEqualTo(new Succeeded(new Reply(200, Json.of(PAID), false)));
        assertThat(List.of("Accept", "Accept-Encoding"))
                .map(backend.requests().getFirst()::header)
                .containsExactly("application/json, */*;q=0.8", "gzip");
    }

    @Test
    void whatCannotBeDecodedIsNeverTakenForAnAnswerToARule() throws IOException {
        byte[] sound = compress("gzip", PAID);
        byte[] wrongChecksum = sound.clone();
        wrongChecksum[sound.length - 6] ^= 1;
        for (Map.Entry<String, byte[]> broken : List.of(
                Map.entry("gzip", wrongChecksum),
                Map.entry("gzip", Arrays.copyOf(sound, sound.length - 8)),
                Map.entry("gzip", "garbage".getBytes(UTF_8)),
                Map.entry("deflate", Arrays.copyOf(compress("zlib", PAID), 9)),
                Map.entry("br", sound))) {
            answer(broken.getKey(), broken.getValue());

            assertThat(List.of(call(SUCCESS), call(FAILURE))).hasOnlyElementsOfType(MaybeApplied.class);
            assertThat(call("'method':'POST'")).isEqualTo(new Succeeded(new Reply(200, json("''"), true)));
        }
    }

    @Test
    void aBombIsCutAtTheSameBoundAfterAskingForRoomOnce() throws IOException {
        answer("gzip", compress("gzip", PAID + " ".repeat(1_500_000) + "and more"));
        List<Integer> asked = new ArrayList<>();
        Slot slot = new Slot() {
            @Override
            public void awaitRoom(int bytes) {
                asked.add(bytes);
            }
        };

        Outcome plain = TimedCall.run(rig.http(backend.url()), new Call("b", 0, 1, json("1"), null).in(slot));

        assertThat(plain)
                .isEqualTo(new Succeeded(new Reply(200, Json.string(PAID + " ".repeat(65_536 - PAID.length())), true)));
        assertThat(asked).containsExactly(65_537);
        assertThat(List.of(call(SUCCESS), call(FAILURE))).hasOnlyElementsOfType(MaybeApplied.class);
    }

    @Test
    void aSecretIsHiddenInWhatWasDecoded() throws IOException {
        answer("gzip", compress("gzip", "key: fixed-value"));

        assertThat(call("'headers':{'Key':'fixed-value'}").reply().output()).isEqualTo(json("'key: [hidden]'"));
    }

    private Outcome call(String fields) {
        return rig.call(rig.http(backend.url(), fields));
    }

    private void answer(String encoding, byte[] body) {
        backend.behave(_ -> new Response(200, Map.of("Content-Encoding", encoding), body));
    }

    private static byte[] compress(String format, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Deflater deflater = new Deflater(Deflater.BEST_SPEED, format.equals("bare"));
                OutputStream out = switch (format) {
                    case "gzip" -> new GZIPOutputStream(bytes);
                    case "none" -> bytes;
                    default -> new DeflaterOutputStream(bytes, deflater);
                }) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
