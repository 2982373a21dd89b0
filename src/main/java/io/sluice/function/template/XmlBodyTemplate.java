package io.sluice.function.template;

import io.sluice.common.Problem;
import io.sluice.common.Text;
import java.io.StringReader;
import java.util.function.UnaryOperator;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.springframework.web.util.HtmlUtils;

/**
 * Makes a template of an XML document. Values can stand only in text and in attributes, where escapes keep them data.
 */
final class XmlBodyTemplate {
    /** A character that no real document has. A parser expands a reference to it only in text and in attributes. */
    private static final int MARK = 0x10FFFD;

    private XmlBodyTemplate() {}

    static Template parse(String setting, String body, Scope scope) {
        Template template = Template.parse(setting, body, scope);
        try {
            if (countMarks(setting, template.sample("&#" + MARK + ";"))
                    != template.placeholders().count()) {
                throw Problem.badRequest(
                        setting + " has a placeholder outside an element's text or an attribute's value."
                                + " Sluice escapes values, so they need no CDATA.");
            }
        } catch (XMLStreamException e) {
            throw Problem.badRequest(setting
                    + " must be well-formed XML, with placeholders only in text and in the values of attributes. "
                    + Text.line(String.valueOf(e.getMessage()).replaceFirst("(?s).*Message: ", ""), 200));
        }
        return template.escaped(UnaryOperator.identity(), XmlBodyTemplate::escape);
    }

    private static long countMarks(String setting, String sample) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        // Some backends want a DOCTYPE in the request. It is sent as written, and never loaded.
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        XMLStreamReader xml = factory.createXMLStreamReader(new StringReader(sample));
        String encoding = xml.getCharacterEncodingScheme();
        if (encoding != null && !encoding.equalsIgnoreCase("UTF-8")) {
            throw Problem.badRequest(setting + " is sent in UTF-8, so it cannot declare another encoding.");
        }
        StringBuilder data = new StringBuilder();
        while (xml.hasNext()) {
            int event = xml.next();
            if (event == XMLStreamConstants.CHARACTERS) {
                data.append(xml.getText());
            } else if (event == XMLStreamConstants.START_ELEMENT) {
                for (int i = 0; i < xml.getAttributeCount(); i++) {
                    data.append(xml.getAttributeValue(i));
                }
            }
        }
        return data.codePoints().filter(c -> c == MARK).count();
    }

    private static String escape(String text, Placeholder placeholder) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if ((c < ' ' && c != '\t' && c != '\n' && c != '\r') || c >= 0xFFFE) {
                throw placeholder.misfit("has the character U+%04X, which XML cannot carry".formatted((int) c));
            }
        }
        // For UTF-8 this escapes just XML's five characters. A parser would turn bare tabs and line ends into others.
        return HtmlUtils.htmlEscape(text, "UTF-8")
                .replace("\t", "&#9;")
                .replace("\n", "&#10;")
                .replace("\r", "&#13;");
    }
}
