package io.sluice.function.template;

import static io.sluice.function.http.Rig.assertRefused;
import static io.sluice.function.http.Rig.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.function.Task;
import io.sluice.function.http.RequestTemplate;
import io.sluice.function.http.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {
    private final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            acct/{id}            | {'id': 12345678901234567890123}       | acct/12345678901234567890123
            {a}-{b}-{c}          | { 'a' : 1.10 , 'b':-0,'c':1e5 }       | 1.10--0-1e5
            {Account No}         | {'é':'ü','Account No':'00123'}        | 00123
            {a.b}                | {'a':{'x':[1,{}],'b':true}}           | true
            {a.b}                | {'a.b':'column'}                      | column
            {a.b.c}              | {'a':{'b.c':'mixed'}}                 | mixed
            {lines.1.sku}        | {'lines':[{'sku':'a'},{'sku':'b'}]}   | b
            {item}               | 'caf\\u00e9'                          | café
            {item}               | [1,2.0]                               | [1,2.0]
            {field:item}         | {'item':'shoe'}                       | shoe
            {number:field:item}  | {'item':'-12.50'}                     | -12.50
            {(}{a}{)}            | {'a':'{b}','b':1,'b':2}               | {{b}}
            """)
    void fillsTextWithValuesAsTheyWereWritten(String template, String item, String text) {
        assertThat(Template.parse("lockKey", template).render(json(item))).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {id}        | {'ID':1}              | "id" is missing; the item has [ID]
            {id}        | 5                     | the item is not an object
            {id}        | {'id':null}           | is null
            {id}        | {'id':[1]}            | is an object or array
            {id}        | {'id':1,'id':2}       | is ambiguous
            {a.b}       | {'a':{'b':1},'a':{}}  | is ambiguous
            {id}        | {'id':'\\ud800'}      | surrogate
            {number:n}  | {'n':'12,50'}         | "12,50", which is not a number
            {number:n}  | {'n':'007'}           | not a number
            {number:n}  | {'n':''}              | not a number
            {number:n}  | {'n':true}            | not a number
            {{id}}      | {'id':1}              | unmatched brace at character 1
            a}          | 1                     | unmatched brace at character 2
            {}          | 1                     | names no field
            {secret:x}  | 1                     | cannot use {secret:...}
            """)
    void refusesWhatDoesNotFitNamingTheSettingAndTheCause(String template, String item, String cause) {
        assertRefused(400, () -> Template.parse("lockKey", template).render(json(item)))
                .startsWith("lockKey ")
                .contains(cause);
    }

    @Test
    void aBodyKeepsEveryDigitAndEveryRepeatedKey() {
        Task task = rig.http(
                "http://127.0.0.1:1",
                "'body':{'fixed':[0.0000001,1e5,-0,1.10,12345678901234567890123,null,true,'{(}'],"
                        + "'n':'{number:n}','own':'{big}','nil':'{nil}','memo':'say {q}','all':'{item}'}");
        String item = "{'n':'12.50','big':0.100000000000000000000000000001,'nil':null,'q':'\\'hi\\n','d':1,'d':2}";

        assertThat(preview(task, item).body())
                .isEqualTo(json("{'fixed':[0.0000001,1e5,-0,1.10,12345678901234567890123,null,true,'{'],"
                        + "'n':12.50,'own':0.100000000000000000000000000001,'nil':null,'memo':'say \\'hi\\n','all':"
                        + item + "}"));
    }

    @Test
    void aValueStaysOnePieceOfAUrl() {
        Task task = rig.http("http://127.0.0.1:1/café/{v}?q={v}&e={e}");

        assertThat(preview(task, "{'v':'a/b?c=d&e#f+%é;','e':''}").url())
                .isEqualTo("http://127.0.0.1:1/caf%C3%A9/a%2Fb%3Fc%3Dd%26e%23f%2B%25%C3%A9%3B"
                        + "?q=a%2Fb%3Fc%3Dd%26e%23f%2B%25%C3%A9%3B&e=");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '`',
            value = {"''", "'.'", "'..'"})
    void aValueCannotTurnAPathIntoAnother(String value) {
        Task task = rig.http("http://127.0.0.1:1/accounts/{id}");

        assertRefused(400, () -> task.check(json("{'id':" + value + "}"))).contains("function.url", "\"id\"");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '`',
            value = {"'a\\r\\nX-Admin: 1'", "'José'", "'a\\u0000'", "'a '", "''"})
    void aValueThatAHeaderCannotCarryIsRefusedWithoutShowingTheHeader(String value) {
        Task task = rig.http("http://127.0.0.1:1", "'headers':{'X-Who':'hush {name}'}");

        assertRefused(400, () -> task.check(json("{'name':" + value + "}")))
                .contains("function.headers.X-Who", "\"name\"")
                .doesNotContain("hush");
    }

    private static RequestTemplate.Preview preview(Task task, String item) {
        task.check(json(item));
        return (RequestTemplate.Preview) task.preview(json(item));
    }
}
