/** Sets up Tomcat and Spring MVC, and turns their failures into problem documents. */
package org.ubipri.prisec.gateway.web.server;
