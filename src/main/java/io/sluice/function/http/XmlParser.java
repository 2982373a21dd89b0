package io.sluice.function.http;

import java.io.IOException;
import java.io.StringReader;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads a backend's XML, which it does not trust. Any thread may use it. */
final class XmlParser {
    /** A parser keeps buffers that grow with what it has read, so it is not used again after a longer text. */
    private static final int LONGEST_BEFORE_REUSE = 16_384;

    /** Making a parser takes longer than reading a usual answer. */
    private static final Queue<DocumentBuilder> IDLE = new ArrayBlockingQueue<>(16);

    private static final DocumentBuilderFactory FACTORY = DocumentBuilderFactory.newDefaultNSInstance();

    static {
        try {
            FACTORY.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            FACTORY.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            FACTORY.setAttribute("jdk.xml.maxElementDepth", 100);
            // Otherwise a parser that is used again would keep every name that it has ever read.
            FACTORY.setFeature("jdk.xml.resetSymbolTable", true);
            // Rules visit nearly every node, so it does not pay to make them late.
            FACTORY.setFeature("http://apache.org/xml/features/dom/defer-node-expansion", false);
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    private XmlParser() {}

    /** Null unless the text is well-formed XML with no DTD, which rules out entities too. */
    static @Nullable Document parse(String text) {
        DocumentBuilder idle = IDLE.poll();
        DocumentBuilder parser = idle == null ? newParser() : idle;
        try {
            Document document = parser.parse(new InputSource(new StringReader(text.stripLeading())));
            if (text.length() <= LONGEST_BEFORE_REUSE) {
                IDLE.offer(parser);
            }
            return document;
        } catch (SAXException | IOException e) {
            return null;
        }
    }

    static Document emptyDocument() {
        return newParser().newDocument();
    }

    private static DocumentBuilder newParser() {
        try {
            DocumentBuilder parser;
            synchronized (FACTORY) {
                parser = FACTORY.newDocumentBuilder();
            }
            // The default handler prints every error on the console.
            parser.setErrorHandler(new DefaultHandler());
            return parser;
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }
}
