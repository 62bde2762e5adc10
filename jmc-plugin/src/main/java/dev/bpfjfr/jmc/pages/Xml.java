package dev.bpfjfr.jmc.pages;

import java.util.List;
import org.w3c.dom.Element;

/** Builds the elements of {@code fragment.xml}. */
final class Xml {
    private Xml() {}

    /** @param attributes each name, followed by its value */
    static Element add(Element parent, String name, String... attributes) {
        Element child = parent.getOwnerDocument().createElement(name);
        for (int i = 0; i < attributes.length; i += 2) {
            child.setAttribute(attributes[i], attributes[i + 1]);
        }
        parent.appendChild(child);
        return child;
    }

    /** Adds a filter that passes the events of any of these types. */
    static void addFilter(Element parent, String name, List<String> types) {
        if (types.size() == 1) {
            add(parent, name, "kind", "TYPE", "type", types.get(0));
        } else {
            Element any = add(parent, name, "kind", "OR");
            types.forEach(type -> add(any, "filter", "kind", "TYPE", "type", type));
        }
    }
}
