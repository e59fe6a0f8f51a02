"""From trees and the declarations around them to the nodes of the language."""
