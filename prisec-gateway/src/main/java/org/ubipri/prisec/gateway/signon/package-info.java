/** Sign-on through OpenID Connect: the provider's JWTs on REST, and the code flow that starts a console session. */
package org.ubipri.prisec.gateway.signon;
