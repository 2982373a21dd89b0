package io.sluice.batch.format.workbook;

import static javax.xml.stream.XMLStreamConstants.CDATA;
import static javax.xml.stream.XMLStreamConstants.CHARACTERS;
import static javax.xml.stream.XMLStreamConstants.END_DOCUMENT;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.PROCESSING_INSTRUCTION;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import io.sluice.batch.format.Row;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.poi.xssf.usermodel.XSSFRichTextString;
import org.jspecify.annotations.Nullable;

/**
 * Streams one XML part of a workbook. It limits what the parser keeps in memory: one tag, and every name it has seen.
 */
final class XmlPart implements Closeable {
    private static final int LONGEST_TAG_BYTES = 1 << 20;
    private static final int MOST_NAMES = 2_000;

    private final InputStream part;
    private final XMLStreamReader xml;
    private final Set<String> names = new HashSet<>();
    private long bytesInEvent;

    XmlPart(InputStream part) {
        this.part = part;
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty("jdk.xml.maxElementDepth", 100);
        // These count every &amp; too. Without a DTD there are no other entities to limit.
        factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", 0);
        factory.setProperty("jdk.xml.totalEntitySizeLimit", 0);
        try {
            xml = factory.createXMLStreamReader(new FilterInputStream(part) {
                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    int count = in.read(into, offset, length);
                    bytesInEvent += count;
                    if (bytesInEvent > LONGEST_TAG_BYTES) {
                        throw Archive.tooLarge();
                    }
                    return count;
                }
            });
        } catch (XMLStreamException e) {
            throw WorkbookFile.unreadable(e);
        }
    }

    /** Moves to the start of the next element within the named one, and returns its name; null at that one's end. */
    @Nullable
    String nextWithin(String parent) {
        for (int event = next(); event != END_DOCUMENT; event = next()) {
            if (event == START_ELEMENT) {
                return xml.getLocalName();
            }
            if (event == END_ELEMENT && xml.getLocalName().equals(parent)) {
                break;
            }
        }
        return null;
    }

    /** Moves to the start of the next element, and returns its name; null at the part's end. */
    @Nullable
    String nextElement() {
        return nextWithin("");
    }

    @Nullable
    String attribute(String name) {
        return xml.getAttributeValue(null, name);
    }

    boolean flag(String name) {
        String value = attribute(name);
        return "1".equals(value) || "true".equals(value);
    }

    /** Reads to the end of an element that holds only text. */
    String text() {
        String first = "";
        StringBuilder whole = null;
        for (int event = next(); event != END_ELEMENT && event != END_DOCUMENT; event = next()) {
            if (event != CHARACTERS && event != CDATA) {
                continue;
            }
            if (first.isEmpty()) {
                first = xml.getText();
            } else {
                whole = append(whole == null ? new StringBuilder(first) : whole, xml.getText());
            }
        }
        return whole == null ? first : whole.toString();
    }

    /** Reads to the end of a string, which may be in runs of several styles, and have a guide to its pronunciation. */
    String string(String element) {
        StringBuilder string = new StringBuilder();
        for (String name = nextWithin(element); name != null; name = nextWithin(element)) {
            if (name.equals("t")) {
                append(string, text());
            } else if (name.equals("rPh")) {
                while (nextWithin("rPh") != null) {
                    // The guide is not part of the cell's value.
                }
            }
        }
        return unescaped(string.toString());
    }

    /** Workbooks write the characters that XML lacks in a form such as {@code _x000D_}. */
    static String unescaped(String text) {
        return XSSFRichTextString.utfDecode(text);
    }

    private static StringBuilder append(StringBuilder text, String more) {
        if (text.append(more).length() > Row.MAX_CHARS) {
            throw Archive.tooLarge();
        }
        return text;
    }

    private int next() {
        bytesInEvent = 0;
        try {
            int event = xml.hasNext() ? xml.next() : END_DOCUMENT;
            if (event == START_ELEMENT) {
                countNames();
            } else if (event == PROCESSING_INSTRUCTION) {
                count(null, xml.getPITarget());
            }
            return event;
        } catch (XMLStreamException e) {
            throw WorkbookFile.unreadable(e);
        }
    }

    private void countNames() {
        count(xml.getPrefix(), xml.getLocalName());
        for (int i = xml.getAttributeCount() - 1; i >= 0; i--) {
            count(xml.getAttributePrefix(i), xml.getAttributeLocalName(i));
        }
        for (int i = xml.getNamespaceCount() - 1; i >= 0; i--) {
            count(xml.getNamespacePrefix(i), String.valueOf(xml.getNamespaceURI(i)));
        }
    }

    private void count(@Nullable String prefix, String name) {
        if (names.add(prefix == null || prefix.isEmpty() ? name : prefix + ":" + name) && names.size() > MOST_NAMES) {
            throw Archive.tooLarge();
        }
    }

    @Override
    public void close() throws IOException {
        part.close();
    }
}
