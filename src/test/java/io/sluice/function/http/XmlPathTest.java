package io.sluice.function.http;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class XmlPathTest {
    private static final List<String> NAMES = List.of("a", "p:a", "q:or", "b.c-d", "text");
    private static final List<String> TEXTS =
            List.of("", " 1 ", "2&amp;", "<![CDATA[<a>]]>", "<!--a-->", "<?a b?>", "\n");

    private final Random random = new Random(1);

    @Test
    void aPathOfNamesFindsWhatTheJdkFinds() throws XPathExpressionException {
        int found = 0;
        for (int i = 0; i < 300; i++) {
            String xml = element(" xmlns='urn:d' xmlns:p='urn:p' xmlns:q='urn:q'", 4);
            Document document = XmlParser.parse(xml);
            String path = Stream.generate(() -> any(NAMES))
                    .limit(random.nextInt(1, 4))
                    .collect(joining("/", any(List.of("/", "//")), ""));
            String forTheJdk = "(" + path + ")";
            assertThat(ElementPath.of(path)).isNotNull();
            assertThat(ElementPath.of(forTheJdk)).isNull();

            List<String> values = new XmlPath(path).valuesIn(document);

            assertThat(values).as("%s in %s", path, xml).isEqualTo(new XmlPath(forTheJdk).valuesIn(document));
            found += values.size();
        }
        assertThat(found).isGreaterThan(300);
    }

    @Test
    void aParserThatIsUsedAgainKeepsItsLimitsAndCountsAnew() {
        String escapes = "<a>" + "&lt;".repeat(4_000) + "</a>";
        for (int i = 0; i < 20; i++) {
            for (int again = 0; again < 30; again++) {
                assertThat(XmlParser.parse(escapes)).isNotNull();
            }
            assertThat(XmlParser.parse(i % 2 == 0 ? "<!DOCTYPE a []><a/>" : "<a>".repeat(101) + "</a>".repeat(101)))
                    .isNull();
        }
    }

    private String element(String attributes, int depth) {
        String name = any(NAMES);
        return Stream.generate(() -> element(" a='3'", depth - 1) + any(TEXTS))
                .limit(depth == 0 ? 0 : random.nextInt(1, 4))
                .collect(joining("", "<" + name + attributes + ">" + any(TEXTS), "</" + name + ">"));
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
