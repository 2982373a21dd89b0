package io.sluice.function.template;

import static io.sluice.function.http.Rig.assertRefused;
import static io.sluice.function.http.Rig.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Field;
import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.function.http.RequestTemplate.Preview;
import io.sluice.function.http.Rig;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import java.io.StringReader;
import java.net.URLDecoder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class BodyTypesTest {
    private static final String AWKWARD = "a&b=c+d%20 <x/>]]>\"'\t\r\né😀&amp;";

    private final Rig rig = new Rig();

    @AutoClose
    private final Backend backend = new Backend();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            form | {'a b':'x {v}','m[n]':1.10,'t':true}  | application/x-www-form-urlencoded | a+b=x+%C3%A9%26&m%5Bn%5D=1.10&t=true
            xml  | '<a>{v}</a>'                          | application/xml; charset=utf-8    | <a>é&amp;</a>
            xml  | '<!DOCTYPE a SYSTEM \\'a.dtd\\'><a/>' | application/xml; charset=utf-8    | <!DOCTYPE a SYSTEM "a.dtd"><a/>
            text | 'PAY {v}'                             | text/plain; charset=utf-8         | PAY é&
            """)
    void eachTypeIsSentAsADryRunShowsIt(String type, String body, String contentType, String sent) {
        Task task = function(type, body);

        rig.call(task, "{'v':'é&'}");

        Request request = backend.requests().getFirst();
        assertThat(request.header("Content-Type")).isEqualTo(contentType);
        assertThat(request.body()).isEqualTo(sent).isEqualTo(shown(task, json("{'v':'é&'}")));
    }

    @Test
    void noValueChangesTheShapeOfAForm() {
        assertThat(shown(function("form", "{'a':'{item}','b':'x'}"), Json.string(AWKWARD))
                        .split("[&=]", -1))
                .extracting(piece -> URLDecoder.decode(piece, UTF_8))
                .containsExactly("a", AWKWARD, "b", "x");
    }

    @Test
    void noValueChangesTheShapeOfXml() throws Exception {
        String sent = shown(function("xml", "'<a b=\\'{item}\\'>{item}</a>'"), Json.string(AWKWARD));

        Element root = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(sent)))
                .getDocumentElement();
        assertThat(root.getAttribute("b")).isEqualTo(AWKWARD);
        assertThat(root.getTextContent()).isEqualTo(AWKWARD);
    }

    @Test
    void aValueThatWouldNotStayDataIsRefused() {
        assertRefused(400, () -> function("xml", "'<a>{v}</a>'").check(json("{'v':'a\\u0001'}")))
                .contains("function.body", "\"v\"", "U+0001");
        assertRefused(400, () -> function("text", "'PAY {v}'").check(json("{'v':'a\\nPAY b'}")))
                .contains("function.body", "\"v\"", "line end");
        assertThat(shown(function("text", "'{item}'"), Json.string(AWKWARD))).isEqualTo(AWKWARD);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            yaml | 'a'                                                      | function.bodyType must be one of
            form | 'a={v}'                                                  | function.body must be an object
            form | {'a':{'b':1}}                                            | function.body.a must be a string
            text | {'a':1}                                                  | function.body must be one string
            xml  | '<a>{v}'                                                 | function.body must be well-formed
            xml  | '<{v}/>'                                                 | function.body must be well-formed
            xml  | '<a b={v}/>'                                             | function.body must be well-formed
            xml  | '<a><![CDATA[{v}]]></a>'                                 | need no CDATA
            xml  | '<a><!-- {v} --></a>'                                    | outside an element
            xml  | '<?xml version=\\'1.0\\' encoding=\\'latin1\\'?><a/>'    | UTF-8
            json | '{request:bodySha256}'                                   | function.body cannot use {request:...}
            """)
    void aWrongBodyIsRefusedByName(String type, String body, String cause) {
        assertRefused(400, () -> function(type, body)).contains(cause);
    }

    @Test
    void onlyJsonCanSendTheItemAsItIs() {
        assertRefused(400, () -> rig.http(backend.url(), "'bodyType':'xml'")).contains("function.body is required");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            json | application/vnd.api+json; charset=UTF-8  | true
            json | application/vnd.bank.{version}+json      | true
            json | application/x-www-form-urlencoded        | false
            json | text/xml                                 | false
            json | text/plain                               | false
            json | {type}                                   | false
            form | Application/X-WWW-Form-Urlencoded        | true
            form | multipart/form-data                      | false
            xml  | application/soap+xml; action=pay         | true
            xml  | text/xml; charset=ISO-8859-1             | false
            xml  | application/json                         | false
            text | text/csv                                 | true
            text | application/json                         | false
            text | text/xml                                 | false
            """)
    void aContentTypeMustFitTheBody(String type, String contentType, boolean fits) {
        String body = type.equals("form") ? "{}" : "'<a/>'";
        String more = ",'headers':{'content-type':'" + contentType + "'}";
        if (fits) {
            rig.call(function(type, body + more), "{'version':'v1'}");
            assertThat(backend.requests().getFirst().headers().get("Content-Type"))
                    .containsExactly(contentType.replace("{version}", "v1"));
        } else {
            assertRefused(400, () -> function(type, body + more)).startsWith("function.headers.content-type");
        }
    }

    @Test
    void aStoredFunctionWhoseContentTypeDoesNotFitStillRuns() {
        Task task = rig.functions.stored(
                json("{'type':'http','url':'" + backend.url() + "','headers':{'Content-Type':'text/plain'}}"));

        assertThat(rig.call(task)).isInstanceOf(Outcome.Succeeded.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            minor  | '12.5'                    | 1250
            minor  | 19.99                     | 1999
            minor  | '12.500'                  | 1250
            minor  | '-0.07'                   | -7
            minor  | '-0.00'                   | 0
            minor  | 1e3                       | 100000
            minor  | 0e999999999               | 0
            minor  | 92233720368547758.09      | 9223372036854775809
            minor0 | '1250.00'                 | 1250
            minor3 | '1.25'                    | 1250
            """)
    void minorUnitsAreExact(String form, String amount, String units) {
        Task task = function("json", "['{%1$s:a}','={%1$s:a}']".formatted(form));

        assertThat(shown(task, json("{'a':" + amount + "}"))).isEqualTo("[%1$s,\"=%1$s\"]".formatted(units));
        assertThat(task.fields()).containsExactly(new Field("a", true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            minor  | '12.505'        | more than 2 decimals
            minor0 | '12.5'          | has decimals
            minor3 | 1e-999999999    | more than 3 decimals
            minor  | 1e999999999     | too many digits
            minor  | 1e2147483647    | too many digits
            minor  | 1e99999999999   | too many digits
            minor  | '12,50'         | not a number
            minor  | null            | not a number
            """)
    void anAmountIsNeverRounded(String form, String amount, String cause) {
        assertRefused(400, () -> function("json", "'{" + form + ":a}'").check(json("{'a':" + amount + "}")))
                .contains("\"a\"", cause);
    }

    private Task function(String type, String body) {
        return rig.http(backend.url(), "'bodyType':'" + type + "','body':" + body);
    }

    private static String shown(Task task, Json item) {
        task.check(item);
        return JsonView.of(((Preview) task.preview(item)).body()).text();
    }
}
