/** What REST routes answer with: JSON documents, and problem documents for errors. */
package org.ubipri.prisec.gateway.web;
