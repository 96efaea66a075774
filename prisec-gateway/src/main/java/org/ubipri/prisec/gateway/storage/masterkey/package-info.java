/** The master key that wraps every stored key: its file or command, and the columns that it protects. */
package org.ubipri.prisec.gateway.storage.masterkey;
