package dev.bpfjfr.agent.jvm.requests;

import org.jspecify.annotations.Nullable;

/** Builds a request's name in a buffer that is reused. Only the method and the route or the path go into it. */
public final class RequestName {
    static final int MAX_LENGTH = 160;
    private static final String ID = "{id}";

    /** With fewer digits, a segment is more likely a word such as v2 or oauth2. */
    private static final int ID_DIGITS = 3;

    private static final int TOKEN_LENGTH = 16;

    private final StringBuilder text = new StringBuilder(64);
    private int pathStart;
    private boolean isRoute;

    // The segment of the path that is being read.
    private int segmentStart;
    private int length;
    private int digits;
    private int hexDigits;
    private int capitals;
    private boolean isAddress;
    private boolean inParameters;
    private boolean pathEnded;

    void clear() {
        text.setLength(0);
        pathStart = 0;
        isRoute = false;
        pathEnded = false;
    }

    /** First the method's characters, then {@link #beginPath}, then the path's. */
    public void append(char c) {
        if (pathStart == 0) {
            appendIfRoom(c);
        } else if (c == '?' || c == '#' || pathEnded) {
            pathEnded = true;
        } else if (c == '/') {
            endSegment();
            appendIfRoom(c);
            beginSegment();
        } else if (c == ';' || inParameters) {
            inParameters = true;
        } else {
            int last = text.length() - 1;
            isAddress |=
                    c == '@' || (c == '0' && length >= 2 && text.charAt(last) == '4' && text.charAt(last - 1) == '%');
            length++;
            digits += c >= '0' && c <= '9' ? 1 : 0;
            capitals += c >= 'A' && c <= 'Z' ? 1 : 0;
            hexDigits += c == '-' || Character.digit(c, 16) >= 0 ? 1 : 0;
            appendIfRoom(c);
        }
    }

    public RequestName append(@Nullable Object characters) {
        String all = characters == null ? "" : characters.toString();
        for (int i = 0; i < all.length(); i++) {
            append(all.charAt(i));
        }
        return this;
    }

    public RequestName beginPath() {
        text.append(' ');
        pathStart = text.length();
        beginSegment();
        return this;
    }

    /** The framework's template replaces the path. */
    public void setRoute(String contextPath, String route) {
        text.setLength(pathStart);
        text.append(contextPath).append(contextPath.isEmpty() && route.isEmpty() ? "/" : route);
        text.setLength(Math.min(text.length(), MAX_LENGTH));
        isRoute = true;
    }

    boolean isRoute() {
        return isRoute;
    }

    CharSequence finish() {
        if (!isRoute) {
            endSegment();
            beginSegment();
        }
        return text;
    }

    /** What {@link #finish} would give now. It changes nothing, since the request's own thread may still name it. */
    String peek() {
        String name = text.toString();
        return !isRoute && endsInId() ? name.substring(0, Math.min(segmentStart, name.length())) + ID : name;
    }

    private void appendIfRoom(char c) {
        if (text.length() < MAX_LENGTH) {
            text.append(c);
        }
    }

    private void beginSegment() {
        segmentStart = text.length();
        length = 0;
        digits = 0;
        hexDigits = 0;
        capitals = 0;
        isAddress = false;
        inParameters = false;
    }

    private boolean endsInId() {
        boolean isToken = length >= TOKEN_LENGTH && (digits > 0 || hexDigits == length || 3 * capitals >= length);
        return length > 0
                && (digits == length || digits >= ID_DIGITS || isToken || isAddress)
                && segmentStart < MAX_LENGTH;
    }

    private void endSegment() {
        if (endsInId()) {
            text.setLength(segmentStart);
            text.append(ID);
        }
    }
}
