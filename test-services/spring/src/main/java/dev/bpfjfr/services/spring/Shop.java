package dev.bpfjfr.services.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;

/** The service. It needs the two ports that {@link Backends} prints, as {@code --database=} and {@code --peer=}. */
@SpringBootApplication(proxyBeanMethods = false)
public final class Shop {
    Shop() {}

    public static void main(String[] arguments) {
        ApplicationContext context = SpringApplication.run(Shop.class, arguments);
        Ready.announce("port=" + context.getEnvironment().getProperty("local.server.port"));
    }
}
