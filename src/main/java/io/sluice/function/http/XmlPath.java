package io.sluice.function.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.xpath.XPathEvaluationResult.XPathResultType;
import javax.xml.xpath.XPathExpression;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathFactoryConfigurationException;
import javax.xml.xpath.XPathNodes;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Node;

/**
 * An XPath 1.0 expression in which a name matches in any namespace. SOAP servers choose their prefixes freely, so
 * {@code //Status} and {@code //bank:Status} both find {@code <ns2:Status>}. Any thread may use it.
 */
final class XmlPath {
    private static final String NAME = "[\\p{L}_][\\p{L}\\p{N}_.-]*+";
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|\"[^\"]*+\"|(?:%1$s:(?!:))?(?<name>%1$s|\\*)(?<call>\\s*+(?:\\(|::))?|//|\\.\\.|\\S"
                    .formatted(NAME));

    /** XPath's own functions. The JDK has others too, one of which reads the server's system properties. */
    private static final Pattern CALL =
            Pattern.compile("(?:text|node|comment|processing-instruction|last|position|count"
                    + "|local-name|namespace-uri|name|string|concat|starts-with|contains|substring(?:-before|-after)?"
                    + "|string-length|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|ceiling|round)"
                    + "\\s*\\(|[a-z-]+\\s*::");

    private static final List<String> OPERATORS = List.of("and", "or", "div", "mod", "*");

    /** Each search and each nested predicate multiplies the work, and nothing can interrupt an evaluation. */
    private static final int MOST_SEARCHES = 4;

    private static final int MOST_NESTED_PREDICATES = 2;

    private static final XPathFactory COMPILERS = XPathFactory.newDefaultInstance();

    static {
        try {
            COMPILERS.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            // Each name grows into several operators here, so the JDK's limit of 100 would be met by a plain path.
            COMPILERS.setProperty("jdk.xml.xpathExprOpLimit", "400");
        } catch (XPathFactoryConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    private final String expression;
    private final boolean selectsNodes;
    private final @Nullable ElementPath elements;

    /** A compiled expression serves one thread at a time, so each use borrows one. */
    private final Queue<XPathExpression> idle = new ConcurrentLinkedQueue<>();

    /** @throws XPathExpressionException if it is not valid */
    XmlPath(String written) throws XPathExpressionException {
        requireHarmless(written);
        expression = inAnyNamespace(written);
        elements = ElementPath.of(written);
        XPathExpression compiled = compile();
        selectsNodes = compiled.evaluateExpression(XmlParser.emptyDocument()).type() == XPathResultType.NODESET;
        idle.add(compiled);
    }

    /** The text of each node that it selects, or its one value, without the spaces around. Null if it fails. */
    @Nullable
    List<String> valuesIn(Document document) {
        if (elements != null) {
            return elements.select(document).stream().map(XmlPath::textOf).toList();
        }
        try {
            XPathExpression borrowed = idle.poll();
            XPathExpression compiled = borrowed == null ? compile() : borrowed;
            List<String> values = new ArrayList<>();
            if (selectsNodes) {
                compiled.evaluateExpression(document, XPathNodes.class).forEach(node -> values.add(textOf(node)));
            } else {
                values.add(compiled.evaluate(document).strip());
            }
            idle.add(compiled);
            return values;
        } catch (XPathExpressionException | RuntimeException e) {
            return null;
        }
    }

    private static String textOf(Node node) {
        return String.valueOf(node.getTextContent()).strip();
    }

    private XPathExpression compile() throws XPathExpressionException {
        synchronized (COMPILERS) {
            return COMPILERS.newXPath().compile(expression);
        }
    }

    private static void requireHarmless(String written) throws XPathExpressionException {
        int searches = 0;
        int predicates = 0;
        int parentheses = 0;
        for (Matcher token = TOKEN.matcher(written); token.find(); ) {
            String text = token.group();
            if (text.equals("|") && predicates == 0 && parentheses == 0) {
                searches = 0;
            }
            searches += text.equals("//") || text.equals("..") || text.endsWith("::") ? 1 : 0;
            predicates += text.equals("[") ? 1 : text.equals("]") ? -1 : 0;
            parentheses += text.endsWith("(") ? 1 : text.equals(")") ? -1 : 0;
            boolean unknownCall = token.group("call") != null
                    && !OPERATORS.contains(token.group("name"))
                    && !CALL.matcher(text).matches();
            if (unknownCall || text.equals("$") || searches > MOST_SEARCHES || predicates > MOST_NESTED_PREDICATES) {
                throw new XPathExpressionException(text);
            }
        }
    }

    /** Turns each name of an element or attribute into a test of its local name. */
    private static String inAnyNamespace(String written) {
        StringBuilder rewritten = new StringBuilder();
        // After an operand, a word such as "or" and a star are operators; anywhere else they are names.
        boolean afterOperand = false;
        Matcher token = TOKEN.matcher(written);
        while (token.find()) {
            String name = token.group("name");
            String text = token.group();
            if (name == null) {
                afterOperand = "@([,/|+-=<>!".indexOf(text.charAt(0)) < 0;
            } else if (afterOperand || token.group("call") != null) {
                afterOperand = false;
            } else {
                text = name.equals("*") ? "*" : "*[local-name()='" + name + "']";
                afterOperand = true;
            }
            token.appendReplacement(rewritten, Matcher.quoteReplacement(text));
        }
        return token.appendTail(rewritten).toString();
    }
}
