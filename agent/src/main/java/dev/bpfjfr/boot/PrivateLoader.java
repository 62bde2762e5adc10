package dev.bpfjfr.boot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.ProtectionDomain;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Loads the agent and its libraries from a folder of the jar where the application's class loader does not look. */
final class PrivateLoader extends ClassLoader {
    private static final String FOLDER = "META-INF/bpfjfr/";

    static {
        registerAsParallelCapable();
    }

    /** Stays open, so the agent keeps working when a deployment replaces the file. */
    private final ZipFile jar;

    private final ProtectionDomain domain;

    private PrivateLoader(ZipFile jar, ProtectionDomain domain) {
        super("bpfjfr", getPlatformClassLoader());
        this.jar = jar;
        this.domain = domain;
    }

    static ClassLoader create() throws IOException {
        ProtectionDomain domain = PrivateLoader.class.getProtectionDomain();
        try {
            return new PrivateLoader(
                    new ZipFile(new File(domain.getCodeSource().getLocation().toURI())), domain);
        } catch (URISyntaxException e) {
            throw new IOException("Cannot locate the agent's jar", e);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ZipEntry entry = jar.getEntry(FOLDER + name.replace('.', '/') + ".class");
        if (entry == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream in = jar.getInputStream(entry)) {
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, domain);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    protected @Nullable URL findResource(String name) {
        ZipEntry entry = jar.getEntry(FOLDER + name);
        try {
            return entry == null ? null : new URL("bpfjfr", null, -1, "/" + name, new EntryHandler(entry));
        } catch (MalformedURLException e) {
            return null;
        }
    }

    private final class EntryHandler extends URLStreamHandler {
        private final ZipEntry entry;

        EntryHandler(ZipEntry entry) {
            this.entry = entry;
        }

        @Override
        protected URLConnection openConnection(URL location) {
            return new URLConnection(location) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() throws IOException {
                    return jar.getInputStream(entry);
                }
            };
        }
    }
}
