/** What a Spring application's code uses: listener methods, and a template that publishes objects. */
package org.ubipri.prisec.spring;
