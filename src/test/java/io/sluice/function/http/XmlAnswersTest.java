package io.sluice.function.http;

import static io.sluice.function.http.Rig.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.json.Json;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XmlAnswersTest {
    private static final String ENVELOPE = """
            <?xml version="1.0"?>
            <e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>
              <Paid xmlns="urn:bank" e:kind="a b"><Status> OK </Status><or>7</or><n>1</n><n>2</n></Paid>
            </e:Body></e:Envelope>""";

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            //Status                                                   ; "OK"   ; true
            //Status                                                   ; "NO"   ; false
            //Other                                                    ; ""     ; false
            /Envelope/Body/Paid/Status/text()                          ; "OK"   ; true
            /soap:Envelope/soap:Body/bank:*/child::bank:Status         ; "OK"   ; true
            //*[local-name()='Status' and namespace-uri()='urn:bank']  ; "OK"   ; true
            //Status[namespace-uri()='urn:other']                      ; "OK"   ; false
            //Paid/@kind                                               ; "a b"  ; true
            //Paid[@kind='a b' or or]/or                               ; 7      ; true
            //Status[true() and (../n = 2)]                            ; "OK"   ; true
            //a | //b | //c | //d | //Status                           ; "OK"   ; true
            //n[2]                                                     ; 2      ; true
            //n                                                        ; 2      ; false
            count(//n) * 2                                             ; 4      ; true
            boolean(//Fault | //Paid)                                  ; true   ; true
            /a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u/v/w/x | //Status ; "OK"  ; true
            """)
    void aNameMatchesInAnyNamespace(String xpath, String listed, boolean matches) {
        Answers answers = new Answers("{\"successWhen\":" + rule(xpath, listed) + "}");

        assertThat(answers.judge(200, ENVELOPE))
                .isInstanceOf(matches ? Outcome.Succeeded.class : Outcome.MaybeApplied.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            500 | <Fault><code>NO</code></Fault>                              | Refused
            500 | <Fault><code>LATER</code></Fault>                           | MaybeApplied
            200 | <a><code>NO</code><code>NO</code></a>                       | Refused
            200 | <a><code>NO</code><code>YES</code></a>                      | MaybeApplied
            200 | <a><code>YES</code></a>                                     | Succeeded
            200 | <a><code>NO</code>                                          | MaybeApplied
            200 | <!DOCTYPE a [<!ENTITY e 'NO'>]><a><code>&e;</code></a>      | MaybeApplied
            200 | <!DOCTYPE a SYSTEM 'a.dtd'><a><code>NO</code></a>           | MaybeApplied
            200 | DEEP                                                        | MaybeApplied
            """)
    void onlyXmlThatSaysOneThingPlainlyDecides(int status, String body, String kind) {
        Answers answers = new Answers("{\"failedWhen\":" + rule("//code", "\"NO\"") + "}");

        Outcome outcome = answers.judge(status, body.replace("DEEP", "<a>".repeat(50_000) + "</a>".repeat(50_000)));

        assertThat(outcome.getClass().getSimpleName()).isEqualTo(kind);
    }

    @ParameterizedTest
    @CsvSource({
        "//a[",
        "''",
        "nope(1)",
        "//a[nope(1)]",
        "//a[$v]",
        "//a[java:run()]",
        "//a[java:count(b)]",
        "system-property('user.name')",
        "//*//*/..//*/following::*",
        "/*[/*[/*[/*]]]"
    })
    void aWrongXpathIsRefusedByName(String xpath) {
        assertRefused(400, () -> new Answers("{\"failedWhen\":" + rule(xpath, "1") + "}"))
                .startsWith("function.failedWhen.xpath");
    }

    @Test
    void xmlIsAskedForAndReadInTheCharsetThatItDeclares() {
        Rig rig = new Rig();
        for (byte[] body : List.of(
                "<?xml version='1.0' encoding='ISO-8859-1'?><a>payé</a>".getBytes(ISO_8859_1),
                "<?xml version='1.0' encoding='UTF-16'?><a>payé</a>".getBytes(UTF_16))) {
            try (Backend backend = new Backend(_ -> new Response(200, Map.of("Content-Type", "text/xml"), body))) {
                Task task = rig.http(backend.url(), "'successWhen':{'xpath':'/a','in':['payé']}");

                assertThat(rig.callAtOnce(task, 10)).hasOnlyElementsOfType(Outcome.Succeeded.class);
                assertThat(backend.requests().getFirst().header("Accept")).startsWith("application/xml");
            }
        }
    }

    private static String rule(String xpath, String listed) {
        return "{\"xpath\":" + Json.string(xpath) + ",\"in\":[" + listed + "]}";
    }
}
