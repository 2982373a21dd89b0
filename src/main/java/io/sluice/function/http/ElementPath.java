package io.sluice.function.http;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/**
 * An XPath that only names elements, such as {@code //Transfer/Status}. Most are like that, and the JDK takes longer to
 * set up for one evaluation than a quick call takes.
 *
 * @param anywhere whether the first name may be that of any element, rather than of the root
 * @param names without their prefixes
 */
record ElementPath(boolean anywhere, List<String> names) {
    private static final Pattern FORM = Pattern.compile("/?(?:/(?:[A-Za-z_][\\w.-]*+:)?[A-Za-z_][\\w.-]*+)++");

    /** Null if the expression has any other form. */
    static @Nullable ElementPath of(String xpath) {
        return FORM.matcher(xpath).matches()
                ? new ElementPath(
                        xpath.startsWith("//"),
                        Stream.of(xpath.split("/", -1))
                                .filter(step -> !step.isEmpty())
                                .map(step -> step.substring(step.indexOf(':') + 1))
                                .toList())
                : null;
    }

    /** In the order of the document. */
    List<Node> select(Document document) {
        List<Node> found = new ArrayList<>();
        collect(document, found);
        return found;
    }

    private void collect(Node parent, List<Node> found) {
        for (Node child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
            if (child instanceof Element) {
                if (leadsTo(child)) {
                    found.add(child);
                }
                collect(child, found);
            }
        }
    }

    private boolean leadsTo(Node element) {
        Node node = element;
        for (String name : names.reversed()) {
            if (!name.equals(node.getLocalName())) {
                return false;
            }
            node = node.getParentNode();
        }
        return anywhere || node instanceof Document;
    }
}
