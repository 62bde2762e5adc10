package dev.bpfjfr.agent.nolog;

/** Discards the libraries' logs. What matters to the agent reaches it as an exception. */
public final class Logger {
    private static final Logger SILENT = new Logger();

    private Logger() {}

    public static Logger getLogger(String name) {
        return SILENT;
    }

    public boolean isLoggable(Level level) {
        return false;
    }

    public void fine(String message) {}

    public void info(String message) {}

    public void warning(String message) {}

    public void severe(String message) {}

    public void log(Level level, String message) {}

    public void log(Level level, String message, Object parameter) {}

    public void log(Level level, String message, Object[] parameters) {}

    public void log(Level level, String message, Throwable thrown) {}
}
