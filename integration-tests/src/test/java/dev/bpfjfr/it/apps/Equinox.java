package dev.bpfjfr.it.apps;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.RunnableFuture;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * Installs bundles in Equinox, finds the plugin's parts in the ways that JMC does, and prints what they make of a
 * recording. Its arguments are the recording and the jars. No class of theirs may be on its class path.
 */
public final class Equinox {
    private static final String JMC = "org.openjdk.jmc.";
    private static final List<String> POINTS =
            List.of(JMC + "flightrecorder.rules.ruleProvider", JMC + "flightrecorder.ui.datapage");

    private Equinox() {}

    public static void main(String[] arguments) throws Exception {
        Framework framework = ServiceLoader.load(FrameworkFactory.class)
                .findFirst()
                .orElseThrow()
                .newFramework(Map.of("org.osgi.framework.storage", "storage"));
        framework.start();
        BundleContext context = framework.getBundleContext();
        List<Bundle> bundles = new ArrayList<>();
        for (String jar : Arrays.asList(arguments).subList(1, arguments.length)) {
            bundles.add(context.installBundle(new File(jar).toURI().toString()));
        }
        bundles.add(context.installBundle("points", declarationOfPoints()));
        System.out.println("resolved " + framework.adapt(FrameworkWiring.class).resolveBundles(bundles));
        Bundle registry = named(bundles, "org.eclipse.equinox.registry");
        registry.start();
        Class<?> factory = registry.loadClass("org.eclipse.core.runtime.RegistryFactory");
        Object extensions = factory.getMethod("getRegistry").invoke(null);
        for (String point : POINTS) {
            for (Object element : (Object[]) call(extensions, "getConfigurationElementsFor", point)) {
                System.out.println(point + " has " + call(element, "getName") + " from "
                        + call(call(element, "getContributor"), "getName"));
            }
        }
        evaluate(named(bundles, JMC + "flightrecorder"), new File(arguments[0]));
        System.exit(0);
    }

    /** Stands in for the bundles of JMC's application, which are not published as libraries. */
    private static InputStream declarationOfPoints() throws IOException {
        Manifest manifest = new Manifest();
        Map.of(
                        "Manifest-Version",
                        "1.0",
                        "Bundle-ManifestVersion",
                        "2",
                        "Bundle-SymbolicName",
                        "points;singleton:=true")
                .forEach(manifest.getMainAttributes()::putValue);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream jar = new JarOutputStream(bytes, manifest)) {
            jar.putNextEntry(new JarEntry("plugin.xml"));
            jar.write(POINTS.stream()
                    .map("<extension-point id='%s' name='point'/>"::formatted)
                    .collect(Collectors.joining("", "<?eclipse version=\"3.2\"?><plugin>", "</plugin>"))
                    .getBytes(StandardCharsets.UTF_8));
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    private static void evaluate(Bundle host, File recording) throws Exception {
        Object items = host.loadClass(JMC + "flightrecorder.JfrLoaderToolkit")
                .getMethod("loadEvents", File.class)
                .invoke(null, recording);
        Class<?> parsers = host.loadClass(JMC + "flightrecorder.parser.ParserExtensionRegistry");
        for (Object parser : (List<?>) parsers.getMethod("getParserExtensions").invoke(null)) {
            System.out.println("parser " + parser.getClass().getName());
        }
        Class<?> preferences = host.loadClass(JMC + "common.util.IPreferenceValueProvider");
        Class<?> ruleType = host.loadClass(JMC + "flightrecorder.rules.IRule");
        for (Object rule :
                ServiceLoader.load(ruleType, host.adapt(BundleWiring.class).getClassLoader())) {
            RunnableFuture<?> evaluation = (RunnableFuture<?>) call(
                    rule,
                    "createEvaluation",
                    items,
                    preferences.getField("DEFAULT_VALUES").get(null),
                    null);
            evaluation.run();
            System.out.println("rule " + call(rule, "getId") + " " + call(evaluation.get(), "getSeverity"));
        }
    }

    private static Object call(Object target, String name, Object... arguments) throws Exception {
        Method method = Arrays.stream(target.getClass().getMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow();
        method.setAccessible(true);
        return method.invoke(target, arguments);
    }

    private static Bundle named(List<Bundle> bundles, String name) {
        return bundles.stream()
                .filter(bundle -> name.equals(bundle.getSymbolicName()))
                .findFirst()
                .orElseThrow();
    }
}
