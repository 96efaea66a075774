/** What the commands share: options, exit statuses and tables. */
package org.ubipri.prisec.cli.options;
