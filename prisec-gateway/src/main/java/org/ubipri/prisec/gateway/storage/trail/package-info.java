/**
 * The audit trail as it is stored: a chain of MACs for each category of event, under a key that is derived from the master
 * key. A head with a MAC of its own says where the chains begin and end, and the high-water mark keeps that from going back.
 */
package org.ubipri.prisec.gateway.storage.trail;
