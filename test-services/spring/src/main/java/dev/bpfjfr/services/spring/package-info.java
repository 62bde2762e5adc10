/** A Spring Boot service with a planted delay behind each endpoint, and no JFR event of its own. */
package dev.bpfjfr.services.spring;
