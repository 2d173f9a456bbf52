import io.dispatchery.backend.launch.DriverAddress;

/** Prints the address that a driver would take for a cluster manager on the given host. */
class OwnAddress {
    public static void main(String[] arguments) {
        System.out.println(DriverAddress.towards(arguments[0]).orElse("none"));
    }
}
