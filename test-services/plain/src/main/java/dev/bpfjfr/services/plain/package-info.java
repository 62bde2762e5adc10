/** The same endpoints on each server, with no framework. */
package dev.bpfjfr.services.plain;
