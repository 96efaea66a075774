/** The master key that wraps every stored key: its file, the columns that it protects, and its rotation. */
package org.ubipri.prisec.gateway.storage.masterkey;
