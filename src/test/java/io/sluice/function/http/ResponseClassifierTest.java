package io.sluice.function.http;

import static io.sluice.function.http.Rig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Outcome;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResponseClassifierTest {
    private static final String SUCCESS = "'successWhen':{'path':'/status','in':['SETTLED']}";
    private static final String FAILURE = "'failedWhen':{'path':'/error','in':['NO_FUNDS']}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            200 | {'status':'SETTLED'}                     | Succeeded    | Succeeded
            200 | {'status':'PENDING'}                     | MaybeApplied | Succeeded
            200 | {'error':'NO_FUNDS'}                     | Refused      | Refused
            200 | {'status':'SETTLED','error':'NO_FUNDS'}  | MaybeApplied | Refused
            200 | {'error':'NO_FUNDS','error':'NO_FUNDS'}  | MaybeApplied | MaybeApplied
            204 | ``                                       | MaybeApplied | Succeeded
            302 | {'error':'NO_FUNDS'}                     | Refused      | Refused
            408 | {'error':'NO_FUNDS'}                     | Refused      | Refused
            429 | {'error':'NO_FUNDS'}                     | NotApplied   | NotApplied
            500 | {'error':'NO_FUNDS'}                     | Refused      | Refused
            500 | {'error':'OTHER'}                        | MaybeApplied | MaybeApplied
            500 | {'status':'SETTLED'}                     | MaybeApplied | MaybeApplied
            500 | {'status':'SETTLED','error':'NO_FUNDS'}  | MaybeApplied | Refused
            """)
    void onlyFailedWhenCallsADoubtfulAnswerUnpaid(int status, String body, String withBoth, String alone) {
        String sent = json(body).toString();

        assertThat(answers(SUCCESS + "," + FAILURE)
                        .judge(status, sent)
                        .getClass()
                        .getSimpleName())
                .isEqualTo(withBoth);
        assertThat(answers(FAILURE).judge(status, sent).getClass().getSimpleName())
                .isEqualTo(alone);
    }

    @ParameterizedTest
    @CsvSource({
        "408,0,true",
        "499,0,true",
        "504,0,true",
        "524,0,true",
        "500,30,false",
        "502,0,false",
        "502,1,true",
        "503,0,false",
        "503,1,true"
    })
    void aTimeoutOnTheWayLeavesTheBackendAtWork(int status, int seconds, boolean stillWorking) {
        assertThat(answers("").judge(status, "", Duration.ofSeconds(seconds)))
                .isInstanceOfSatisfying(
                        Outcome.MaybeApplied.class,
                        doubt -> assertThat(doubt.needsCooldown()).isEqualTo(stillWorking));
    }

    @ParameterizedTest
    @CsvSource({"408", "504"})
    void retryOnTakesATimeoutAtItsWord(int status) {
        assertThat(answers("'retryOn':[" + status + "]").judge(status, "")).isInstanceOf(Outcome.NotApplied.class);
    }

    private static Answers answers(String fields) {
        return new Answers(json("{" + fields + "}").toString());
    }
}
