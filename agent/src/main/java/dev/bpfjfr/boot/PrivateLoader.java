package dev.bpfjfr.boot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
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
    private @Nullable InnerJar libraries;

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

    private synchronized InnerJar libraries() throws IOException {
        if (libraries == null) {
            libraries = new InnerJar(jar, jar.getEntry(FOLDER + "libraries.jar"));
        }
        return libraries;
    }

    private InputStream open(String name) throws IOException {
        ZipEntry entry = jar.getEntry(FOLDER + name);
        return entry != null ? jar.getInputStream(entry) : libraries().open(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream in = open(name.replace('.', '/') + ".class")) {
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, domain);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    @Override
    protected @Nullable URL findResource(String name) {
        try {
            return jar.getEntry(FOLDER + name) != null || libraries().has(name)
                    ? new URL("bpfjfr", null, -1, "/" + name, new EntryHandler(name))
                    : null;
        } catch (IOException e) {
            return null;
        }
    }

    private final class EntryHandler extends URLStreamHandler {
        private final String name;

        EntryHandler(String name) {
            this.name = name;
        }

        @Override
        protected URLConnection openConnection(URL location) {
            return new URLConnection(location) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() throws IOException {
                    return open(name);
                }
            };
        }
    }
}
