package org.ubipri.prisec.selection.spi.evidence;

import java.util.LinkedHashMap;
import java.util.Map;

/** One figure or ordering in words, and where it comes from. */
public record Citation(String figure, Grade grade, String source, String locator, String implementation) {
    /** The short form that ends a sentence. */
    public String inBrackets() {
        return "(" + grade + "; " + source + ")";
    }

    public Map<String, Object> write() {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("figure", figure);
        document.put("grade", grade.toString());
        document.put("source", source);
        document.put("locator", locator);
        document.put("implementation", implementation);
        return document;
    }
}
