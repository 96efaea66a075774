import socket
import ssl


def explain(failure: OSError) -> str:
    """Why a connection could not be made, and what to check."""
    if isinstance(failure, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({failure.verify_message.rstrip('.')}); check the host, and the CA in tls="
        )
    if isinstance(failure, ssl.SSLError):
        return f"TLS failed ({failure.reason}); check the URL's scheme and port, and any client certificate"
    if isinstance(failure, socket.gaierror):
        return "the host is unknown; check its spelling and the network"
    if isinstance(failure, TimeoutError):
        return "there was no answer in time; check the host, the port and any firewall"
    if isinstance(failure, ConnectionRefusedError):
        return "nothing answers there; check the host and the port, and that the gateway or the broker runs"
    return f"{failure.strerror or failure}; check the URL"
